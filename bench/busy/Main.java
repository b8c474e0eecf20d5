import java.util.Arrays;
import java.util.TreeMap;

/** The work allocates nothing, so that no thread waits for a collection. */
public class Main {
    static final TreeMap<Integer, Integer> tree = new TreeMap<>();
    static volatile long result;
    static volatile boolean allStarted;

    static long mix(int[] numbers) {
        for (int i = 0; i < numbers.length; i++)
            numbers[i] = numbers[i] * 1103515245 + i;
        return Arrays.hashCode(numbers);
    }

    static long search() {
        long sum = 0;
        for (Integer key = tree.firstKey(); key != null; key = tree.higherKey(key))
            sum += tree.get(key);
        return sum;
    }

    static long fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    static void work(int depth, int[] numbers) {
        if (depth > 0)
            work(depth - 1, numbers);
        else
            result = mix(numbers) + search() + fibonacci(20);
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 1000; i++)
            tree.put(i, i);
        // The heartbeat and the compiler would be slow to get going once all threads run.
        Heartbeat.start();
        for (int i = 0; i < 5000; i++)
            work(30, new int[1000]);
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            int[] numbers = new int[1000];
            int depth = 10 + i % 20;
            Scene.start("worker-" + i, () -> {
                while (!allStarted)
                    Scene.sleep(100);
                for (;;)
                    work(depth, numbers);
            });
        }
        allStarted = true;
        Heartbeat.answer(Heartbeat.longestGap);
    }
}
