<project name="shop" default="test">
  <path id="libraries">
    <fileset dir="/usr/share/java" includes="junit4.jar hamcrest.jar"/>
  </path>
  <target name="test">
    <mkdir dir="classes"/>
    <javac srcdir="src" destdir="classes" classpathref="libraries" includeantruntime="false"/>
    <jar destfile="shop.jar" basedir="classes"/>
    <junit fork="true" haltonfailure="true" printsummary="true">
      <classpath refid="libraries"/>
      <classpath location="shop.jar"/>
      <test name="shop.BasketTest"/>
    </junit>
  </target>
</project>
