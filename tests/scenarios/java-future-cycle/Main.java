import java.util.concurrent.FutureTask;

public class Main {
    static synchronized int load() {
        return 1;
    }

    static synchronized void refresh() throws Exception {
        FutureTask<Integer> task = new FutureTask<>(Main::load);
        Scene.start("loader", task::run);
        task.get(); // @get
    }

    public static void main(String[] args) {
        Scene.start("refresher", Main::refresh);
        Scene.ready();
    }
}
