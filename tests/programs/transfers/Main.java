import java.util.Scanner;
import java.util.concurrent.atomic.AtomicLong;

/** Repeats the large transfer that the argument names. Answers each line on stdin with the count so far. */
public class Main {
    public static void main(String[] args) throws Exception {
        Transfers transfers = new Transfers();
        AtomicLong done = new AtomicLong();
        Scene.start("mover", () -> {
            for (;; done.incrementAndGet())
                transfers.check(args[0]);
        });
        while (done.get() == 0)
            Scene.sleep(10);
        System.out.println("READY");
        for (Scanner requests = new Scanner(System.in); requests.hasNextLine(); requests.nextLine())
            System.out.println("transfers: " + done);
    }
}
