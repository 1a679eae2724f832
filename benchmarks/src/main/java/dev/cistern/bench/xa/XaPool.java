package dev.cistern.bench.xa;

import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import dev.cistern.CisternDataSource;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.jta.Jta;
import io.agroal.api.AgroalDataSource;
import io.agroal.narayana.NarayanaTransactionIntegration;
import jakarta.transaction.TransactionManager;
import java.sql.SQLException;
import java.util.List;
import javax.sql.XADataSource;

/** Opens the pools that can enlist with Narayana. A database's {@code driverClass} names its XA data source. */
public final class XaPool {
    public static final List<Contender> CONTENDERS = List.of(Contender.CISTERN, Contender.AGROAL);

    private XaPool() {}

    public static OpenPool open(Contender contender, Database database, TransactionManager manager)
            throws ReflectiveOperationException, SQLException {
        if (contender == Contender.CISTERN) {
            CisternDataSource pool = cistern(database, manager);
            return new OpenPool(pool, pool::close);
        }
        var config = Contender.agroalSettings(database, Contender.USUAL_SIZE);
        config.connectionPoolConfiguration()
                .transactionIntegration(
                        new NarayanaTransactionIntegration(manager, new TransactionSynchronizationRegistryImple()));
        var pool = AgroalDataSource.from(config);
        return new OpenPool(pool, pool::close);
    }

    public static CisternDataSource cistern(Database database, TransactionManager manager)
            throws ReflectiveOperationException {
        XADataSource source = Class.forName(database.driverClass())
                .asSubclass(XADataSource.class)
                .getConstructor()
                .newInstance();
        source.getClass().getMethod("setUrl", String.class).invoke(source, database.url());
        var pool = new CisternDataSource();
        pool.setDataSource(source);
        pool.setUsername(database.user());
        pool.setPassword(database.password());
        pool.setMaxSize(Contender.USUAL_SIZE);
        Jta.attach(pool, manager);
        return pool;
    }
}
