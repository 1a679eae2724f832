package dev.cistern.bench.harness;

import dev.cistern.bench.pools.Contender;
import java.nio.file.Path;
import java.util.List;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The command-line options that scenarios share. */
public final class Options {
    @Option(
            names = "--pools",
            split = ",",
            paramLabel = "pool",
            description = "Any of: ${COMPLETION-CANDIDATES}. Default: all.")
    List<Contender> pools = List.of(Contender.values());

    @Option(
            names = "--case",
            split = ",",
            paramLabel = "name",
            description = "Only these cases, in a scenario that has some. A table's title has its case in brackets.")
    List<String> cases = List.of();

    @Option(names = "--quick", description = "Short runs, for a rough figure.")
    boolean quick;

    @Option(
            names = "--threads",
            split = ",",
            paramLabel = "n",
            converter = ThreadCount.class,
            description = "Thread counts for the JMH scenarios, in place of their own.")
    private List<Integer> threads = List.of();

    @Option(
            names = "--java-home",
            paramLabel = "folder",
            converter = JavaHome.class,
            description = "The JDK to measure on. Default: the running one ($JAVA_HOME). If it has no virtual threads,"
                    + " the runs that need them use the newest JDK under /usr/lib/jvm.")
    Jdk jdk = Jdk.running();

    @Option(names = "--jvm", paramLabel = "option", description = "An option for the measured JVMs: --jvm=-Xmx1g.")
    List<String> jvmOptions = List.of();

    @Option(
            names = "--jmh",
            paramLabel = "options",
            converter = JmhArguments.class,
            description = "Options for JMH: --jmh='-f 3 -prof stack'. Add --verbose to see what a profiler prints.")
    String jmhArguments = "";

    @Option(names = "--verbose", description = "Show the output of the measured JVMs.")
    boolean verbose;

    List<Integer> threadsOr(List<Integer> usual) {
        return threads.isEmpty() ? usual : threads;
    }

    static CommandLineOptions parseJmh(String arguments) throws CommandLineOptionException {
        return new CommandLineOptions(
                arguments.isBlank() ? new String[0] : arguments.strip().split("\\s+", -1));
    }

    static final class ThreadCount implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String value) {
            if (!value.matches("[1-9]\\d{0,3}")) {
                throw new TypeConversionException("'" + value + "' is not a number from 1 to 9999");
            }
            return Integer.valueOf(value);
        }
    }

    static final class JavaHome implements ITypeConverter<Jdk> {
        @Override
        public Jdk convert(String value) {
            return Jdk.at(Path.of(value))
                    .orElseThrow(() -> new TypeConversionException(value + " holds no JDK 17 or later"));
        }
    }

    static final class JmhArguments implements ITypeConverter<String> {
        @Override
        public String convert(String value) {
            try {
                parseJmh(value);
                return value;
            } catch (CommandLineOptionException e) {
                throw new TypeConversionException(e.getMessage());
            }
        }
    }
}
