<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>3.5.16</version>
    <relativePath/>
  </parent>

  <groupId>com.example</groupId>
  <artifactId>shop-on-spring-boot-3</artifactId>
  <version>1</version>
  <description>A small application on Spring Boot 3, whose tests run on Ebb. See docs/spring-boot.md.</description>

  <properties>
    <ebb.version>0.2.0</ebb.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-data-redis</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-test</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.ebb</groupId>
      <artifactId>ebb-junit</artifactId>
      <version>${ebb.version}</version>
      <scope>test</scope>
    </dependency>
    <!-- Only for the tests of a consensus group and of shards. -->
    <dependency>
      <groupId>dev.ebb</groupId>
      <artifactId>ebb-junit-cluster</artifactId>
      <version>${ebb.version}</version>
      <scope>test</scope>
    </dependency>
    <!-- Only for the test that takes Jedis in place of Lettuce. -->
    <dependency>
      <groupId>redis.clients</groupId>
      <artifactId>jedis</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <!-- It shares the sources of the example for Spring Boot 4, but for one test, whose annotation is in another package. -->
  <build>
    <sourceDirectory>../spring-boot-4/src/main/java</sourceDirectory>
    <resources>
      <resource>
        <directory>../spring-boot-4/src/main/resources</directory>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <compileSourceRoots>
                <root>${project.basedir}/src/test/java</root>
                <root>${project.basedir}/../spring-boot-4/src/test/java</root>
              </compileSourceRoots>
              <testExcludes>
                <exclude>**/Boot4*.java</exclude>
              </testExcludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
