package dev.cistern.migration;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Tells which pool some settings are for, when their keys leave no doubt. */
final class Guess {
    private Guess() {}

    static Optional<Peer> peer(Map<?, ?> settings, Function<Peer, Translator> translators) {
        Map<Peer, Given> readings = new EnumMap<>(Peer.class);
        for (Peer peer : Peer.values()) {
            readings.put(peer, translators.apply(peer).read(settings));
        }
        List<Map.Entry<Peer, Given>> suspects = readings.entrySet().stream()
                .filter(reading -> hasOwnKey(reading.getKey(), reading.getValue(), readings))
                .toList();
        if (suspects.size() != 1) {
            return Optional.empty();
        }
        Peer peer = suspects.get(0).getKey();
        // DBCP's and Druid's files look like Tomcat JDBC's with unknown keys, and nothing would refuse those.
        boolean doubtful =
                peer.table().ignoresUnknownKeys() && suspects.get(0).getValue().hasStrangers();
        return doubtful ? Optional.empty() : Optional.of(peer);
    }

    private static boolean hasOwnKey(Peer peer, Given reading, Map<Peer, Given> readings) {
        return reading.settings().entrySet().stream()
                .filter(setting -> Prefix.isTelling(peer.table(), setting.getKey()))
                .map(setting -> setting.getValue().key())
                .anyMatch(key -> readings.values().stream()
                                .filter(other -> reads(other, key))
                                .count()
                        == 1);
    }

    private static boolean reads(Given reading, String key) {
        return reading.settings().values().stream()
                .anyMatch(value -> value.key().equals(key));
    }
}
