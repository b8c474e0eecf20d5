import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The argument names a way to leave a child blocked on one of its pipes. */
public class Main {
    static Process shell(String script) throws Exception {
        return new ProcessBuilder("sh", "-c", script).start();
    }

    static void readToEnd(Process child) throws Exception {
        BufferedReader lines = new BufferedReader(new InputStreamReader(child.getInputStream()));
        while (lines.readLine() != null) {}
    }

    static void output() throws Exception {
        Process child = new ProcessBuilder("seq", "1000000").start();
        child.waitFor(); // @wait
        readToEnd(child);
    }

    static void pipeline() throws Exception {
        Process child = shell("seq 1000000 | tr 1 2; echo done");
        Scene.start("errors", () -> child.getErrorStream().read());
        child.waitFor(1, TimeUnit.HOURS);
    }

    static void stderr() throws Exception {
        readToEnd(shell("seq 100000; seq 1000000 >&2; echo done"));
    }

    static void fed() throws Exception {
        Process child = new ProcessBuilder("tr", "a", "b").start();
        child.getOutputStream().write(new byte[1 << 20]);
    }

    static void input() throws Exception {
        Process child = new ProcessBuilder("sort").start();
        OutputStream input = child.getOutputStream();
        input.write("b\na\n".getBytes());
        input.flush();
        child.waitFor();
    }

    static void future() throws Exception {
        Process child = new ProcessBuilder("seq", "1000000").start();
        Scene.start("bystander", new CompletableFuture<Void>()::join);
        ((CompletableFuture<?>) Process.class.getMethod("onExit").invoke(child)).thenApply(String::valueOf).get();
    }

    static void runtime() throws Exception {
        String java = System.getProperty("java.home") + "/bin/java";
        Process child = new ProcessBuilder(java, "-Xint", "-cp", System.getProperty("java.class.path"), "Main").start();
        while (child.getInputStream().available() < 65536) Scene.sleep(20);
        Scene.start("build", child::waitFor);
    }

    public static void main(String[] args) throws Exception {
        while (args.length == 0 && !System.out.checkError()) System.out.write(new byte[4096]);
        if (args.length == 0) return;
        if (args[0].equals("runtime")) runtime();
        else Scene.start("build", () -> Main.class.getDeclaredMethod(args[0]).invoke(null));
        Scene.ready();
    }
}
