module example.pool {
    requires dev.cistern;
}
