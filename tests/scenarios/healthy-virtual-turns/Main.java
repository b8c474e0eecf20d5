public class Main {
    static void takeTurns() {
        for (;;) {
            synchronized (Main.class) {
                Scene.sleep(5);
            }
            Scene.sleep(1);
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++)
            Thread.ofVirtual().start(Main::takeTurns);
        Scene.start("platform", Main::takeTurns);
        Scene.ready();
    }
}
