public class Main {
    public static void main(String[] arguments) {
        Baton baton = new Baton();
        Scene.start("runner", () -> {
            baton.acquire(1);
            baton.acquire(1);
        });
        Scene.ready();
    }
}
