package dev.cistern.testkit.server;

public record Login(String user, String password) {}
