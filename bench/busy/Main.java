import java.util.Arrays;
import java.util.TreeMap;

public class Main {
    static volatile long result;
    static volatile boolean allStarted;

    static long sort(int[] numbers) {
        for (int i = 0; i < numbers.length; i++)
            numbers[i] = numbers[i] * 1103515245 + i;
        Arrays.sort(numbers);
        return numbers[0];
    }

    static long search(TreeMap<Integer, Integer> tree) {
        long sum = 0;
        for (Integer key : tree.keySet())
            sum += tree.floorKey(key);
        return sum;
    }

    static long fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    static void work(int depth, long rounds) {
        if (depth > 0) {
            work(depth - 1, rounds);
            return;
        }
        int[] numbers = new int[1000];
        TreeMap<Integer, Integer> tree = new TreeMap<>();
        for (int i = 0; i < 1000; i++)
            tree.put(i, i);
        for (long round = 0; round < rounds; round++)
            result = sort(numbers) + search(tree) + fibonacci(20);
    }

    public static void main(String[] args) throws Exception {
        // The heartbeat and the compiler would be slow to get going once all threads run.
        Heartbeat.start();
        for (int i = 0; i < 1000; i++)
            work(30, 10);
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            int depth = 10 + i % 20;
            Scene.start("worker-" + i, () -> {
                while (!allStarted)
                    Scene.sleep(100);
                for (;;)
                    work(depth, 10);
            });
        }
        allStarted = true;
        Heartbeat.answer(Heartbeat.longestGap);
    }
}
