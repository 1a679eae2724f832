package dev.cistern.build;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes Java source from the table of settings, so that nothing reads the table at run time.
 *
 * <p>The constants go into classes of their own, which {@code PoolSettings}, {@code JdbcSettings} and {@code HostSettings}
 * extend. The public API cannot gain superclasses, so its three classes with a method for each setting are templates under
 * src/templates, which are copied with those methods in place of a marker.
 */
public final class SettingsGenerator {
    private static final String MARKER =
            "    // The build adds the methods of each setting here, from src/build/settings.txt.\n";
    private static final String CONFIG = "dev.cistern.internal.config";

    private final List<SettingMembers> settings;
    private final Path templates;
    private final Path output;

    private SettingsGenerator(List<SettingRow> rows, Path templates, Path output) {
        this.settings = rows.stream().map(SettingMembers::new).toList();
        this.templates = templates;
        this.output = output;
    }

    /** Takes the table, the root folder of the templates, and the root folder for the generated sources. */
    public static void main(String[] args) throws IOException {
        new SettingsGenerator(SettingRow.readAll(Path.of(args[0])), Path.of(args[1]), Path.of(args[2])).writeAll();
    }

    private void writeAll() throws IOException {
        for (String group : SettingRow.GROUPS) {
            writeConstants(group);
        }
        fillTemplate("dev.cistern", "CisternSettings", settings, SettingMembers::accessors);
        var byGeneric = settings.stream()
                .collect(Collectors.partitioningBy(setting -> setting.row().isForGenericPool()));
        fillTemplate("dev.cistern.pool", "PoolBuilder", byGeneric.get(true), setting -> setting.builderMethod("B"));
        fillTemplate(
                "dev.cistern",
                "CisternBuilder",
                byGeneric.get(false),
                setting -> setting.builderMethod("CisternBuilder"));
    }

    private void writeConstants(String group) throws IOException {
        List<SettingMembers> own = settings.stream()
                .filter(setting -> setting.row().group().equals(group))
                .toList();
        String members = members(own, SettingMembers::constant);
        if (group.equals("Jdbc")) {
            members += "\n" + listOfAll().indent(4);
        }
        String source =
                """
                // Generated from src/build/settings.txt. Edit that file, not this one.
                package %s;

                %s
                abstract class %sConstants {
                %s}
                """.formatted(CONFIG, imports(CONFIG, own.stream().map(SettingMembers::qualifiedType)), group, members);
        write(file(output, CONFIG, group + "Constants"), source);
    }

    private String listOfAll() {
        String constants = settings.stream()
                .map(setting -> setting.row().group() + "Constants." + setting.constantName())
                .collect(Collectors.joining(",\n        "));
        return """
                /** Every setting of a data source, those of the other groups included. */
                public static final java.util.List<Setting<?>> ALL = java.util.List.of(
                        %s);
                """.formatted(constants);
    }

    private void fillTemplate(
            String home, String name, List<SettingMembers> own, Function<SettingMembers, String> member)
            throws IOException {
        Path file = file(templates, home, name);
        String template = Files.readString(file).replace("\r\n", "\n");
        if (!template.contains(MARKER)) {
            throw new IllegalStateException(file + " lacks the line: " + MARKER);
        }
        String imports = imports(
                home,
                own.stream()
                        .flatMap(setting -> Stream.of(
                                setting.qualifiedType(),
                                CONFIG + "." + setting.row().group() + "Settings"))
                        .filter(type -> !template.contains("import " + type + ";")));
        String source =
                template.replaceFirst("\nimport ", "\n" + imports + "import ").replace(MARKER, members(own, member));
        write(
                file(output, home, name),
                "// Generated from src/templates and src/build/settings.txt. Edit those, not this file.\n" + source);
    }

    private static String members(List<SettingMembers> settings, Function<SettingMembers, String> member) {
        return settings.stream().map(member).collect(Collectors.joining("\n")).replaceAll("(?m)^(?=.)", "    ");
    }

    /** Returns the import lines that a class of the package {@code home} needs for these types. */
    private static String imports(String home, Stream<String> types) {
        return types.filter(type -> !List.of("java.lang", home).contains(type.substring(0, type.lastIndexOf('.'))))
                .distinct()
                .sorted()
                .map(type -> "import " + type + ";\n")
                .collect(Collectors.joining());
    }

    private static Path file(Path root, String home, String name) {
        return root.resolve(home.replace('.', '/')).resolve(name + ".java");
    }

    /** Leaves a file that is up to date untouched, which lets the compiler skip its work. */
    private static void write(Path file, String source) throws IOException {
        if (!Files.exists(file) || !Files.readString(file).equals(source)) {
            Files.createDirectories(file.getParent());
            Files.writeString(file, source);
        }
    }
}
