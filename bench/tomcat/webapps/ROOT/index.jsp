<%@ page session="false" %>
<%! static long visits; %>
<%
    if (request.getParameter("backend") != null) {
        try (java.io.InputStream in = new java.net.URL(System.getenv("BACKEND")).openStream()) {
            in.readAllBytes();
        }
    }
    // Slow requests leave deep stacks that stand still long enough to be compared.
    Thread.sleep(Long.parseLong(request.getParameter("sleep")));
    synchronized (application) {
        out.println(++visits);
    }
%>
