import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.util.Scanner;
import java.util.concurrent.atomic.AtomicLong;

/** Repeats the large transfer that the argument names. Answers each line on stdin with the count so far. */
public class Main {
    static final long SIZE = 16 << 20;

    static native long transfer(String call, long size);

    public static void main(String[] args) throws Exception {
        System.loadLibrary("native");
        RandomAccessFile source = new RandomAccessFile("source", "rw");
        source.write(new byte[(int) SIZE]);
        FileChannel from = source.getChannel(), to = new RandomAccessFile("copy", "rw").getChannel();
        AtomicLong done = new AtomicLong();
        Scene.start("mover", () -> {
            for (;; done.incrementAndGet()) {
                long moved = args[0].equals("transferTo") ? from.transferTo(0, SIZE, to.position(0))
                                                          : transfer(args[0], SIZE);
                if (moved != SIZE)
                    System.out.println("HARMED " + args[0] + " moved " + moved + " of " + SIZE);
            }
        });
        while (done.get() == 0)
            Scene.sleep(10);
        System.out.println("READY");
        for (Scanner requests = new Scanner(System.in); requests.hasNextLine(); requests.nextLine())
            System.out.println("transfers: " + done);
    }
}
