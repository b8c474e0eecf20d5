import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.concurrent.TimeUnit;

public class Main {
    static final long HOUR = 3600000;
    static volatile Process restarted;

    static Process start(String... command) throws Exception {
        return new ProcessBuilder(command).start();
    }

    static Process supervised(String... command) throws Exception {
        Process child = start(command);
        Scene.start("supervisor", child::waitFor);
        return child;
    }

    static class Pump implements Scene.Body {
        final InputStream stream;

        Pump(Process child) {
            stream = child.getInputStream();
        }

        public void run() throws Exception {
            while (stream.read() >= 0) Scene.sleep(100);
        }
    }

    static void drainedSlowly() throws Exception {
        Process byBlock = supervised("seq", "100000000"), byLine = supervised("seq", "100000000");
        Scene.start("block-pump", () -> {
            while (byBlock.getInputStream().read(new byte[16384]) >= 0) Scene.sleep(HOUR);
        });
        Scene.start("line-pump", () -> {
            BufferedReader lines = new BufferedReader(new InputStreamReader(byLine.getInputStream()));
            while (lines.readLine() != null) Scene.sleep(100);
        });
        Scene.start("byte-pump", new Pump(supervised("seq", "100000000")));
        Scene.start("poller", () -> {
            Process child = start("seq", "100000000");
            InputStream output = child.getInputStream();
            while (!child.waitFor(1, TimeUnit.HOURS)) output.skip(output.available());
        });
    }

    static void idleHelpers() throws Exception {
        Process helper = supervised("cat");
        Scene.start("listener", () -> helper.getInputStream().read());
        Scene.start("restarter", () -> {
            for (;;) {
                restarted = start("cat");
                restarted.waitFor();
            }
        });
        Scene.start("starter", () -> {
            Process child = start("cat");
            OutputStream commands = child.getOutputStream();
            Scene.start("commander", () -> {
                for (;; commands.write('\n')) Scene.sleep(HOUR);
            });
            child.waitFor();
        });
    }

    public static void main(String[] args) throws Exception {
        Process silent = start("tail", "-f", "/dev/null", "--pid=" + new java.io.File("/proc/self").getCanonicalFile().getName());
        Scene.start("patient", silent::waitFor);
        start("seq", "100000000"); // only the JDK's reaper waits for it
        drainedSlowly();
        idleHelpers();
        Scene.ready();
    }
}
