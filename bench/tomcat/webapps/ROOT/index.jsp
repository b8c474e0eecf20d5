<%@ page session="false" %>
<%! static long visits; %>
<%
    // Slow requests leave deep stacks that stand still long enough to be compared.
    Thread.sleep(Long.parseLong(request.getParameter("sleep")));
    synchronized (application) {
        out.println(++visits);
    }
%>
