import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;

/** Large transfers, each of which a signal or a ptrace stop would cut short. */
final class Transfers {
    static final String[] CALLS = {"transferTo", "sendfile", "splice", "copy_file_range", "getrandom", "read", "write"};
    private static final long SIZE = 16 << 20;

    private final FileChannel from, to;

    private static native long transfer(String call, long size);

    Transfers() throws IOException {
        System.loadLibrary("transfers");
        RandomAccessFile source = new RandomAccessFile("source", "rw");
        source.write(new byte[(int) SIZE]);
        from = source.getChannel();
        to = new RandomAccessFile("copy", "rw").getChannel();
    }

    void check(String call) throws IOException {
        long moved = call.equals("transferTo") ? from.transferTo(0, SIZE, to.position(0)) : transfer(call, SIZE);
        if (moved != SIZE)
            System.out.println("HARMED " + call + " moved " + moved + " of " + SIZE);
    }
}
