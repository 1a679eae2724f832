package dev.cistern.boot;

import dev.cistern.CisternDataSource;
import java.util.List;
import java.util.Objects;
import org.springframework.boot.autoconfigure.condition.ConditionEvaluationReport;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Matches unless the application has asked for another pool, for a JNDI data source, or for none. */
final class OnNoOtherChoice extends SpringBootCondition {
    static final String BOOT_3_POOL = "org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration";
    static final String BOOT_4_POOL = "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration";

    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
        Environment environment = context.getEnvironment();
        String type = environment.getProperty("spring.datasource.type", "").strip();
        if (!type.isEmpty() && !type.equals(CisternDataSource.class.getName())) {
            return ConditionOutcome.noMatch("spring.datasource.type is " + type);
        }
        // Boot reads "false" as no name.
        if (!environment.getProperty("spring.datasource.jndi-name", "false").equalsIgnoreCase("false")) {
            return ConditionOutcome.noMatch("spring.datasource.jndi-name is set");
        }
        List<String> excluded = ConditionEvaluationReport.get(Objects.requireNonNull(context.getBeanFactory()))
                .getExclusions();
        if (excluded.contains(BOOT_3_POOL) || excluded.contains(BOOT_4_POOL)) {
            return ConditionOutcome.noMatch("DataSourceAutoConfiguration is excluded");
        }
        return ConditionOutcome.match("no other data source was chosen");
    }
}
