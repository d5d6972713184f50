<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property>
    <name>fs.file.impl</name>
    <value>org.apache.hadoop.fs.LocalDisk</value>
  </property>
  <property>
    <name>fs.remote.impl</name>
    <value>io.varve.tests.spark.RemoteDisk</value>
  </property>
</configuration>
