import java.util.concurrent.Executors;

public class Main {
    public static void main(String[] args) throws Exception {
        Executors.newFixedThreadPool(1, task -> new Thread(task, "uploader")).submit(() -> 1).get();
        System.out.println("READY");
    }
}
