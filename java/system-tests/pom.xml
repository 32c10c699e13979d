<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.gangway</groupId>
    <artifactId>gangway-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>system-tests</artifactId>
  <description>Tests that use several jars at once</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.gangway</groupId>
      <artifactId>gangway-cudf-buffers</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.gangway</groupId>
      <artifactId>gangway-cufile</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.gangway</groupId>
      <artifactId>gangway-jcuda</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.gangway</groupId>
      <artifactId>gangway-openj9</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.gangway</groupId>
      <artifactId>gangway-pj2</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.gangway</groupId>
      <artifactId>gangway-upmem</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
