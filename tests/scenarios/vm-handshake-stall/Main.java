public class Main {
    static volatile long sink;

    static long mix(long x, long divisor) {
        return (x * 31 + 7) % divisor + (x << 20);
    }

    static long grind(int rounds, long divisor) {
        long x = 1;
        for (int i = 0; i < rounds; i++)
            x = mix(mix(mix(mix(mix(mix(mix(mix(x, divisor), divisor), divisor), divisor), divisor), divisor), divisor), divisor);
        return x;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 30000; i++)
            sink = grind(100, 1000003 + i);
        Thread hasher = Scene.start("hasher", () -> { Scene.sleep(100); sink = grind(2000000000, 1000003); });
        Scene.start("sampler", () -> {
            for (Scene.sleep(400);; Scene.sleep(100))
                hasher.getStackTrace();
        });
        Scene.ready();
    }
}
