<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.varve</groupId>
    <artifactId>varve-parent</artifactId>
    <version>0.3.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>varve-spark_2.13</artifactId>
  <name>Varve for Spark</name>
  <description>A Spark plugin that reads and writes Variant columns natively</description>

  <properties>
    <varve.test.args>@${varve.root}/tests/spark/jvm.options</varve.test.args>
    <!-- Spark's. -->
    <jackson.version>2.18.6</jackson.version>
  </properties>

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
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.varve</groupId>
      <artifactId>varve-paimon</artifactId>
      <version>${project.version}</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <version>${spark40.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.iceberg</groupId>
      <artifactId>iceberg-spark-runtime-4.0_2.13</artifactId>
      <version>${iceberg.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.paimon</groupId>
      <artifactId>paimon-spark-4.0_2.13</artifactId>
      <version>${paimon.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.varve</groupId>
      <artifactId>varve-tests-support</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration combine.self="override">
              <shadedArtifactAttached>true</shadedArtifactAttached>
              <shadedClassifierName>all</shadedClassifierName>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <!-- Spark has the rest of Arrow, Jackson and SLF4J. -->
              <artifactSet>
                <includes>
                  <include>io.varve:*</include>
                  <include>dev.failsafe:failsafe</include>
                  <include>org.apache.arrow:arrow-c-data</include>
                </includes>
              </artifactSet>
              <!-- Comet's jar has classes of the same names, built for its own Arrow. -->
              <relocations>
                <relocation>
                  <pattern>dev.failsafe</pattern>
                  <shadedPattern>io.varve.shaded.failsafe</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.arrow.c.</pattern>
                  <shadedPattern>io.varve.spark.internal.cdata.</shadedPattern>
                </relocation>
              </relocations>
              <filters>
                <filter>
                  <!-- The plugin installs the hooks, so the hosts need no service. -->
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/services/org.*</exclude>
                    <exclude>META-INF/services/com.*</exclude>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>**/module-info.class</exclude>
                    <exclude>org/apache/arrow/c/jni/JniLoader.class</exclude>
                    <exclude>arrow_cdata_jni/**</exclude>
                    <exclude>arrow-git.properties</exclude>
                  </excludes>
                </filter>
              </filters>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
