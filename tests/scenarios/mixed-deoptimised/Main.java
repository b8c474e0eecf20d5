public class Main {
    static class Engine {
        void touch() {
            touchEngine(); // @inner
        }
    }

    static final class OtherEngine extends Engine {
        @Override
        void touch() {}
    }

    static Engine engine = new Engine();

    static native void lockEngine();

    static native void touchEngine();

    synchronized void outer() {
        engine.touch(); // @outer
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("native");
        Main session = new Main();
        for (int i = 0; i < 50000; i++)
            session.outer();
        Scene.start("reporter", () -> { lockEngine(); Scene.meet(); Scene.sleep(300); session.outer(); });
        Scene.start("querier", () -> { Scene.meet(); session.outer(); });
        Scene.sleep(600);
        Class.forName("Main$OtherEngine");
        Scene.ready();
    }
}
