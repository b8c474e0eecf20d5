import java.nio.file.Files;
import java.nio.file.Paths;

/** Threads log without pause through an asynchronous logger. Arguments: which one, its Sink, and how many threads. */
public class Main {
    /** Stands for standard error. It is stuck, or takes 100 ms for each line. */
    static final class Sink extends java.io.OutputStream {
        static volatile boolean isSlow;

        public void write(int character) throws java.io.IOException {
            if (character == '\n' && isSlow)
                Scene.sleep(100);
            else if (character == '\n')
                System.in.read();
        }
    }

    static Scene.Body logback() throws Exception {
        Files.write(Paths.get("logback.xml"), ("<configuration>"
            + "<appender name='console' class='ch.qos.logback.core.ConsoleAppender'><target>System.err</target>"
            + "<encoder><pattern>%msg%n</pattern></encoder></appender>"
            + "<appender name='async' class='ch.qos.logback.classic.AsyncAppender'><appender-ref ref='console'/></appender>"
            + "<root level='info'><appender-ref ref='async'/></root></configuration>").getBytes());
        org.slf4j.Logger log = org.slf4j.LoggerFactory.getLogger("shop");
        return () -> log.warn("order accepted");
    }

    static Scene.Body log4j(boolean ring) throws Exception {
        if (ring) {
            System.setProperty("log4j2.contextSelector", "org.apache.logging.log4j.core.async.AsyncLoggerContextSelector");
            System.setProperty("log4j2.asyncLoggerRingBufferSize", "256");
        }
        Files.write(Paths.get("log4j2.xml"), ("<Configuration><Appenders>"
            + "<Console name='console' target='SYSTEM_ERR'><PatternLayout pattern='%m%n'/></Console>"
            + (ring ? "" : "<Async name='async'><AppenderRef ref='console'/></Async>")
            + "</Appenders><Loggers><Root level='info'><AppenderRef ref='" + (ring ? "console" : "async") + "'/>"
            + "</Root></Loggers></Configuration>").getBytes());
        org.apache.logging.log4j.Logger log = org.apache.logging.log4j.LogManager.getLogger("shop");
        return () -> log.warn("order accepted");
    }

    public static void main(String[] args) throws Exception {
        Sink.isSlow = args[1].equals("slow");
        System.setErr(new java.io.PrintStream(new Sink()));
        Scene.Body logOne = args[0].equals("logback") ? logback() : log4j(args[0].equals("log4j-ring"));
        Thread[] threads = new Thread[Integer.parseInt(args[2])];
        for (int i = 0; i < threads.length; i++)
            threads[i] = Scene.start("request-" + (i + 1), () -> {
                for (;;)
                    logOne.run();
            });
        for (Thread thread : threads)
            while (thread.getState() == Thread.State.RUNNABLE)
                Scene.sleep(50);
        Scene.ready();
    }
}
