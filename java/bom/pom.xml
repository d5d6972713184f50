<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, whose managed versions would be forced on whoever imports it. -->
  <groupId>io.varve</groupId>
  <artifactId>varve-bom</artifactId>
  <version>0.3.0</version>
  <packaging>pom</packaging>
  <name>Varve BOM</name>
  <description>The versions of Varve's libraries</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.varve</groupId>
        <artifactId>varve-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.varve</groupId>
        <artifactId>varve-iceberg</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.varve</groupId>
        <artifactId>varve-paimon</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.varve</groupId>
        <artifactId>varve-spark_2.13</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
