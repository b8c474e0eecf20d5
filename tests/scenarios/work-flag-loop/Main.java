public class Main {
    static boolean stopped;
    static long turns;

    static void await() {
        while (!stopped)
            turns++;
    }

    public static void main(String[] args) {
        Scene.start("poller", Main::await);
        // By this count the loop has been compiled, and reads the flag no more.
        while (turns < 10_000_000)
            Scene.sleep(10);
        stopped = true;
        Scene.ready();
    }
}
