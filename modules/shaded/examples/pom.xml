<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.ebb</groupId>
    <artifactId>ebb-shaded</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>ebb-spring-examples</artifactId>
  <packaging>pom</packaging>
  <description>Builds the Spring Boot examples as a user would, on the shaded artifacts of this build.</description>

  <dependencies>
    <dependency>
      <groupId>dev.ebb</groupId>
      <artifactId>ebb-junit-cluster</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-invoker-plugin</artifactId>
        <version>3.10.1</version>
        <configuration>
          <!-- The artifacts are installed in a repository of their own, so the user's is neither read nor changed. -->
          <localRepositoryPath>${project.build.directory}/repository</localRepositoryPath>
          <projectsDirectory>${maven.multiModuleProjectDirectory}/examples</projectsDirectory>
          <pomIncludes>
            <include>spring-boot-*/pom.xml</include>
          </pomIncludes>
          <goals>
            <goal>test</goal>
          </goals>
          <properties>
            <ebb.version>${project.version}</ebb.version>
            <argLine>${test.jit.flags} -XX:+UseSerialGC</argLine>
            <maven.test.redirectTestOutputToFile>true</maven.test.redirectTestOutputToFile>
          </properties>
          <noLog>true</noLog>
          <skipInvocation>${skipITs}</skipInvocation>
          <timeoutInSeconds>600</timeoutInSeconds>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>install</goal>
              <goal>run</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <configuration>
          <skip>true</skip>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
