public class Main {
    public static void main(String[] arguments) throws InterruptedException {
        Baton baton = new Baton();
        Scene.start("first", () -> baton.acquire(1)).join();
        Scene.start("second", () -> baton.acquire(1));
        Scene.ready();
    }
}
