package dev.cistern;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.cistern.pool.Lease;
import dev.cistern.pool.Pool;
import dev.cistern.pool.PoolBuilder;
import java.lang.reflect.Proxy;
import java.sql.DriverManager;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importUrl(CisternDataSource.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation());

    /** The packages under {@code internal}, lowest first. Each may use only those before it. */
    private static final List<String> LAYERS = List.of(
            "text",
            "spi",
            "delegate",
            "sql",
            "routines",
            "dialect",
            "config",
            "engine",
            "observe",
            "session",
            "handle",
            "server",
            "movable",
            "hosts",
            "source");

    /** The public classes that stand on top of the layers. All other public types lie below them. */
    private static final DescribedPredicate<JavaClass> FACADES = belongToAnyOf(
            CisternDataSource.class,
            CisternDataSourceBeanInfo.class,
            CisternSettings.class,
            CisternBuilder.class,
            CisternDataSourceFactory.class,
            Pool.class,
            PoolBuilder.class,
            Lease.class);

    @Test
    void eachLayerUsesOnlyThoseBelowIt() {
        for (int i = 0; i < LAYERS.size(); i++) {
            noClasses()
                    .that()
                    .resideInAPackage(packageOf(LAYERS.get(i)))
                    .should()
                    .dependOnClassesThat(resideInAnyPackage(packagesOf(LAYERS.subList(i + 1, LAYERS.size())))
                            .or(FACADES))
                    .check(CLASSES);
        }
    }

    @Test
    void everyInternalPackageIsALayer() {
        classes()
                .that()
                .resideInAPackage("..internal..")
                .should()
                .resideInAnyPackage(packagesOf(LAYERS))
                .check(CLASSES);
    }

    @Test
    void noPackagesFormACycle() {
        slices().matching("dev.cistern.internal.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void ofThePublicTypesOnlyTheFacadesUseInternalOnes() {
        noClasses()
                .that(resideOutsideOfPackage("..internal..").and(not(FACADES)))
                .should()
                .dependOnClassesThat(resideInAPackage("..internal..").or(FACADES))
                .check(CLASSES);
    }

    @Test
    void theEngineAndTheGenericPoolKnowNothingOfSql() {
        noClasses()
                .that()
                .resideInAnyPackage("..internal.engine", "dev.cistern.pool")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "java.sql", "javax.sql", "dev.cistern", "..dialect..", "..routines", "..internal.sql")
                .check(CLASSES);
    }

    @Test
    void everythingDependsOnTheJdkAlone() {
        classes()
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("dev.cistern..", "java..", "javax..", "jdk.jfr..", "org.jspecify..", "")
                .check(CLASSES);
    }

    @Test
    void thereAreNoProxiesThreadLocalsOrSpins() {
        noClasses()
                // The first stands in for a driver's interfaces, which the pool is not compiled against. The second
                // spins
                // for the lock as a monitor would, and never for a connection.
                .that()
                .haveNameNotMatching(".*(WatchedConnection|Turnstile).*")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Proxy.class, ThreadLocal.class)
                .orShould()
                .callMethod(Thread.class, "yield")
                .orShould()
                .callMethod(Thread.class, "onSpinWait")
                .orShould()
                .callMethod(DriverManager.class, "setLoginTimeout", int.class)
                .check(CLASSES);
    }

    private static String packageOf(String layer) {
        return "dev.cistern.internal." + layer + "..";
    }

    private static String[] packagesOf(List<String> layers) {
        return layers.stream().map(ArchitectureTest::packageOf).toArray(String[]::new);
    }
}
