package dev.cistern.internal.routines;

import dev.cistern.internal.sql.Syntax;
import java.util.Set;

/**
 * The words that come before a parenthesis though no catalog lists them. Such a word is not doubted as an unknown
 * function is. A stored routine of the same name is still judged by its source.
 */
final class BuiltIns {
    /** Words of the grammar, and the commonest functions, for the time before a catalog is read. */
    private static final Set<String> EVERYWHERE = words("""
            abs all and any array as avg between bit both by case cast char character check coalesce collation columns
            concat conflict count cube current_date current_time current_timestamp current_user dec decimal default
            distinct do else elseif elsif end except exclude exists extract filter first float for foreign from
            greatest group grouping having if ilike in include index inherits insert intersect interval is join json
            json_array json_arrayagg json_exists json_objectagg json_query json_scalar json_serialize json_table
            json_value key lateral least length like limit localtime localtimestamp lower materialized max
            merge_action min nchar next not now nullif numeric of offset on only operator or order over overlaps
            overlay partition perform position primary query range references return returning returns rollup round
            row rows select set sets some substring sum table tablesample then time timestamp to treat trim union
            unique until update upper using value values varchar varying when where while window with within
            xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize
            xmltable""");

    private static final Set<String> MYSQL = words("""
            acos add_months adddate addtime aes_decrypt aes_encrypt against any_value ascii asin atan atan2 benchmark
            bigint bin bin_to_uuid binary bit_and bit_count bit_length bit_or bit_xor ceil ceiling char_length
            character_length charset chr coercibility column_add column_check column_create column_delete
            column_exists column_get column_json column_list compress concat_ws connection_id conv convert convert_tz
            cos cot crc32 crc32c cume_dist curdate current_role curtime database date date_add date_format date_sub
            datediff datetime day dayname dayofmonth dayofweek dayofyear decode degrees dense_rank div double elt
            encode encrypt enum exp export_set extractvalue field find_in_set first_value floor format format_bytes
            format_pico_time found_rows from_base64 from_days from_unixtime fulltext geomcollection geometrycollection
            get_format get_lock group_concat hex hour ifnull inet6_aton inet6_ntoa inet_aton inet_ntoa instr int
            integer is_free_lock is_ipv4 is_ipv4_compat is_ipv4_mapped is_ipv6 is_used_lock is_uuid isnull lag
            last_day last_insert_id last_value lastval lcase lead left lengthb linestring ln load_file locate log
            log10 log2 lpad ltrim make_set makedate maketime match md5 median microsecond mid minute mod month
            monthname multilinestring multipoint multipolygon name_const natural_sort_key nextval nth_value ntile nvl
            nvl2 oct octet_length ord password percent_rank percentile_cont percentile_disc period_add period_diff pi
            point polygon pow power quarter quote radians rand random_bytes rank regexp release_all_locks release_lock
            repeat replace reverse right rlike row_count row_number rpad rtrim schema sec_to_time second session_user
            setval sformat sha sha1 sha2 sign sin sleep smallint soundex space spatial sqrt std stddev stddev_pop
            stddev_samp str_to_date strcmp subdate substr substring_index subtime sys_guid sysdate system_user tan
            time_format time_to_sec timediff timestampadd timestampdiff tinyint to_base64 to_char to_days to_seconds
            truncate ucase uncompress uncompressed_length unhex unix_timestamp updatexml user utc_date utc_time
            utc_timestamp uuid uuid_short uuid_to_bin var_pop var_samp varbinary variance version week weekday
            weekofyear weight_string xor year yearweek""");

    private BuiltIns() {}

    static boolean has(String name, Syntax syntax) {
        return syntax == Syntax.MYSQL ? isInMySql(name) : EVERYWHERE.contains(name);
    }

    static boolean isInMySql(String name) {
        return EVERYWHERE.contains(name)
                || MYSQL.contains(name)
                || name.startsWith("json_")
                || name.startsWith("regexp_")
                || name.startsWith("st_")
                || name.startsWith("mbr");
    }

    private static Set<String> words(String list) {
        return Set.of(list.replace('\n', ' ').split(" ", -1));
    }
}
