package dev.cistern.testkit.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A server's temporary folder, and the account that owns it and runs programs in it. */
final class ServerFolder {
    private final Path root;
    private final List<String> launcher = new ArrayList<>();

    /** Database servers refuse to run as root, so root hands over to the account of their package. */
    ServerFolder(String packageAccount) {
        Optional<Path> setpriv = Programs.find("setpriv", List.of(Path.of("/usr/bin")));
        // A JVM that is killed runs no shutdown hook; this ends its servers all the same.
        setpriv.ifPresent(program -> launcher.addAll(List.of(program.toString(), "--pdeathsig=KILL")));
        boolean isRoot = "root".equals(System.getProperty("user.name"));
        if (isRoot && setpriv.isEmpty()) {
            throw new IllegalStateException("Running a server from root needs setpriv, from the package util-linux");
        }
        try {
            root = Files.createTempDirectory("cistern-" + packageAccount + "-");
            if (isRoot) {
                launcher.addAll(List.of("--reuid=" + packageAccount, "--regid=" + packageAccount, "--clear-groups"));
                Files.setOwner(
                        root,
                        root.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(packageAccount));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Path resolve(String name) {
        return root.resolve(name);
    }

    void write(String name, String text) {
        try {
            Files.setOwner(Files.writeString(resolve(name), text), Files.getOwner(root));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    ChildProcess spawn(Path program, List<String> arguments) {
        return spawn(program, arguments, Map.of());
    }

    ChildProcess spawn(Path program, List<String> arguments, Map<String, String> environment) {
        List<String> command = new ArrayList<>(launcher);
        command.add(program.toString());
        command.addAll(arguments);
        var builder = new ProcessBuilder(command).directory(root.toFile());
        // Variables such as PGPORT or MYSQL_HOME belong to the user's own servers.
        builder.environment().keySet().retainAll(Set.of("PATH"));
        builder.environment().put("TMPDIR", root.toString());
        builder.environment().putAll(environment);
        return new ChildProcess(builder, resolve(program.getFileName() + ".log"));
    }

    void delete() {
        try (Stream<Path> paths = Files.walk(root)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) Files.delete(path);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
