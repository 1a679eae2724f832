<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE configuration PUBLIC "-//mybatis.org//DTD Config 3.0//EN" "https://mybatis.org/dtd/mybatis-3-config.dtd">
<configuration>
  <environments default="test">
    <environment id="test">
      <transactionManager type="JDBC"/>
      <dataSource type="dev.cistern.mybatis.MyBatisDataSourceFactory">
        <property name="driver" value="org.postgresql.Driver"/>
        <property name="url" value="${url}"/>
        <property name="username" value="${username}"/>
        <property name="password" value="${password}"/>
        <property name="maxSize" value="1"/>
        <property name="driver.ApplicationName" value="orders"/>
      </dataSource>
    </environment>
  </environments>
</configuration>
