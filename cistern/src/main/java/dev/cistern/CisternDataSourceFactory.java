package dev.cistern;

import dev.cistern.internal.config.JdbcSettings;
import java.util.Collections;
import java.util.Hashtable;
import java.util.Properties;
import java.util.Set;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import javax.naming.Name;
import javax.naming.NamingException;
import javax.naming.RefAddr;
import javax.naming.Reference;
import javax.naming.spi.ObjectFactory;
import org.jspecify.annotations.Nullable;

/** Makes a pool from a JNDI reference, such as a Tomcat {@code <Resource>}, whose attributes are Cistern's settings. */
@SuppressWarnings("exports") // Users need not have JSpecify on their module path.
public class CisternDataSourceFactory implements ObjectFactory {
    /** Attributes that are addressed to the container. */
    private static final Set<String> CONTAINERS_OWN =
            Set.of("factory", "auth", "scope", "singleton", "description", "closeMethod");

    public CisternDataSourceFactory() {}

    /** Gives a pool that has not started, with its secrets concealed. */
    @Override
    public final @Nullable Object getObjectInstance(
            @Nullable Object reference,
            @Nullable Name name,
            @Nullable Context context,
            @Nullable Hashtable<?, ?> environment)
            throws NamingException {
        if (!(reference instanceof Reference resource)) {
            return null;
        }
        Properties attributes = new Properties();
        for (RefAddr attribute : Collections.list(resource.getAll())) {
            if (attribute.getContent() != null && !CONTAINERS_OWN.contains(attribute.getType())) {
                attributes.put(attribute.getType(), attribute.getContent());
            }
        }
        try {
            CisternDataSource pool = create(attributes, context);
            JdbcSettings.checkTogether(pool.settings());
            pool.concealSecrets();
            return pool;
        } catch (IllegalArgumentException e) {
            NamingException failure = new ConfigurationException("Resource " + name + ": " + e.getMessage());
            failure.setRootCause(e);
            throw failure;
        }
    }

    /**
     * Makes the pool from the resource's own attributes. Override it to read them another way.
     *
     * @param context where the resource was found
     */
    protected CisternDataSource create(Properties attributes, @Nullable Context context) throws NamingException {
        return new CisternDataSource(attributes);
    }
}
