public class Main {
    public static void main(String[] args) {
        Object[][] recent = new Object[200_000][];
        Scene.start("query", () -> {
            for (int i = 0;; i = (i + 1) % recent.length)
                recent[i] = new Object[] {null, new int[8], new int[8]};
        });
        Scene.ready();
    }
}
