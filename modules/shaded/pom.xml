<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.ebb</groupId>
    <artifactId>ebb-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <!-- The modules below have no sources. Each packs others into one jar, and moves their libraries to dev.ebb.shaded,
       where they cannot clash with a user's. What a jar holds is an optional dependency, which Maven does not pass on
       to users, so the pom is published as it stands. Ebb's own tests use the modules that are not shaded. -->
  <artifactId>ebb-shaded</artifactId>
  <packaging>pom</packaging>
  <description>How the artifacts for users' tests are shaded.</description>

  <modules>
    <module>junit</module>
    <module>junit-cluster</module>
  </modules>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <configuration>
            <!-- Otherwise a second build would shade the first one's result, and keep its stale classes. -->
            <forceCreation>true</forceCreation>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <executions>
            <execution>
              <goals>
                <goal>shade</goal>
              </goals>
              <configuration>
                <createDependencyReducedPom>false</createDependencyReducedPom>
                <relocations>
                  <relocation>
                    <pattern>com.dynatrace.hash4j.</pattern>
                    <shadedPattern>dev.ebb.shaded.com.dynatrace.hash4j.</shadedPattern>
                  </relocation>
                  <relocation>
                    <pattern>com.ning.compress.</pattern>
                    <shadedPattern>dev.ebb.shaded.com.ning.compress.</shadedPattern>
                  </relocation>
                  <relocation>
                    <pattern>io.netty.</pattern>
                    <shadedPattern>dev.ebb.shaded.io.netty.</shadedPattern>
                  </relocation>
                  <relocation>
                    <pattern>net.jpountz.</pattern>
                    <shadedPattern>dev.ebb.shaded.net.jpountz.</shadedPattern>
                  </relocation>
                  <relocation>
                    <pattern>org.agrona.</pattern>
                    <shadedPattern>dev.ebb.shaded.org.agrona.</shadedPattern>
                  </relocation>
                  <relocation>
                    <pattern>org.bouncycastle.</pattern>
                    <shadedPattern>dev.ebb.shaded.org.bouncycastle.</shadedPattern>
                  </relocation>
                  <relocation>
                    <pattern>org.HdrHistogram.</pattern>
                    <shadedPattern>dev.ebb.shaded.org.HdrHistogram.</shadedPattern>
                  </relocation>
                  <relocation>
                    <pattern>org.luaj.</pattern>
                    <shadedPattern>dev.ebb.shaded.org.luaj.</shadedPattern>
                  </relocation>
                  <relocation>
                    <pattern>org.msgpack.</pattern>
                    <shadedPattern>dev.ebb.shaded.org.msgpack.</shadedPattern>
                  </relocation>
                  <relocation>
                    <!-- Netty derives the name of its native library from that of its package. -->
                    <pattern>META-INF/native/libnetty</pattern>
                    <shadedPattern>META-INF/native/libdev_ebb_shaded_netty</shadedPattern>
                  </relocation>
                </relocations>
                <filters>
                  <filter>
                    <artifact>*:*</artifact>
                    <!-- This leaves out the libraries' service files, which would offer them to the user's JVM. -->
                    <includes>
                      <include>*/*/**/*.class</include>
                      <include>dev/ebb/**</include>
                      <include>META-INF/LICENSE*</include>
                      <include>META-INF/native/*</include>
                      <include>META-INF/services/dev.ebb.*</include>
                      <include>META-INF/services/org.apache.ratis.*</include>
                      <include>META-INF/spring.factories</include>
                    </includes>
                    <excludes>
                      <exclude>META-INF/versions/**</exclude>
                      <!-- Ebb only reads PEM files with Bouncy Castle. These would be a third of all classes to shade. -->
                      <exclude>org/bouncycastle/cms/**</exclude>
                      <exclude>org/bouncycastle/jcajce/provider/**</exclude>
                      <exclude>org/bouncycastle/jce/provider/**</exclude>
                      <exclude>org/bouncycastle/oer/**</exclude>
                      <exclude>org/bouncycastle/pqc/**</exclude>
                    </excludes>
                  </filter>
                </filters>
                <transformers>
                  <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                  <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                    <resource>META-INF/LICENSE.txt</resource>
                  </transformer>
                  <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                    <resource>META-INF/LICENSE.md</resource>
                  </transformer>
                </transformers>
              </configuration>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
