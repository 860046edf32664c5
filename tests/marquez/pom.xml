<!-- The Marquez that `make test-marquez` starts. Nothing is built from this file. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dvc-iso-lineage</groupId>
  <artifactId>marquez-for-tests</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>io.github.marquezproject</groupId>
      <artifactId>marquez-api</artifactId>
      <version>0.50.0</version>
      <exclusions>
        <!-- The Java client. The server does not use it. -->
        <exclusion>
          <groupId>io.github.marquezproject</groupId>
          <artifactId>marquez-java</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
