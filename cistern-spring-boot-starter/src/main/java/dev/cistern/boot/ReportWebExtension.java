package dev.cistern.boot;

import dev.cistern.report.Report;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.EndpointWebExtension;
import org.springframework.util.MimeType;

/** Adds each pool's report to the endpoint, as {@code report.json}, {@code report.txt} and {@code report.html}. */
@EndpointWebExtension(endpoint = CisternEndpoint.class)
public final class ReportWebExtension {
    private final PoolRecorders recorders;

    ReportWebExtension(PoolRecorders recorders) {
        this.recorders = recorders;
    }

    /** Null, which is a 404, if there is no such pool or file. */
    @ReadOperation(produces = {"application/json", "text/plain", "text/html"})
    public @Nullable WebEndpointResponse<String> report(@Selector String bean, @Selector String file) {
        Report report = recorders.report(bean);
        if (report == null) {
            return null;
        }
        return switch (file) {
            case "report.json" -> response(report.toJson(), "application/json");
            case "report.txt" -> response(report.toText(), "text/plain");
            case "report.html" -> response(report.toHtml(), "text/html");
            default -> null;
        };
    }

    private static WebEndpointResponse<String> response(String body, String type) {
        return new WebEndpointResponse<>(body, MimeType.valueOf(type + ";charset=UTF-8"));
    }
}
