package dev.cistern.boot;

import dev.cistern.CisternDataSource;
import org.springframework.beans.factory.config.BeanPostProcessor;

/** Names an unnamed pool after its bean, so that logs and meters call it the same in every run. */
final class PoolNamer implements BeanPostProcessor {
    @Override
    public Object postProcessBeforeInitialization(Object bean, String beanName) {
        if (bean instanceof CisternDataSource pool && pool.getName() == null) {
            pool.setName(beanName);
        }
        return bean;
    }
}
