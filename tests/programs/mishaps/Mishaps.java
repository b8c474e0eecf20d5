import java.io.File;
import java.io.FileOutputStream;
import java.io.RandomAccessFile;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** Dies of the mistake that its first argument names. The second is a library to load. */
public class Mishaps {
    static native long open();

    static native void use(long session);

    static native void destroy(long session);

    static native long allocate();

    static native void dispose(long block);

    static void disposeTwice() {
        long block = allocate();
        dispose(block);
        dispose(block);
    }

    static void closeTwice() {
        long session = open();
        destroy(session);
        destroy(session);
    }

    static void useAfterClose() {
        long session = open();
        destroy(session);
        use(session);
    }

    /** The JDK's zip code faults here too, with no jar involved. */
    static void deflateFromNowhere() throws Exception {
        java.lang.reflect.Method reset = Deflater.class.getDeclaredMethod("reset", long.class);
        reset.setAccessible(true);
        reset.invoke(null, 0x100000000000L);
    }

    static void truncateOpenJar() throws Exception {
        File file = new File("app.jar");
        try (ZipOutputStream out = new ZipOutputStream(new FileOutputStream(file))) {
            for (int i = 0; i < 1000; i++)
                out.putNextEntry(new ZipEntry("entry" + i));
        }
        ZipFile jar = new ZipFile(file);
        new RandomAccessFile(file, "rw").setLength(0);
        jar.getEntry("entry500");
    }

    /** Its checks of bounds, nulls and divisors give a compiler a great many nodes. */
    static int weigh(int[][] a) {
        return a[0][1] / a[1][2] + a[2][3] / a[3][4] + a[4][5] / a[5][6] + a[6][7] / a[7][8] + a[8][0] / a[0][2]
            + a[1][3] / a[2][4] + a[3][5] / a[4][6] + a[5][7] / a[6][8] + a[7][0] / a[8][1] + a[0][3] / a[1][4];
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 1)
            System.load(args[1]);
        if (args[0].equals("close-twice"))
            closeTwice();
        else if (args[0].equals("dispose-twice"))
            disposeTwice();
        else if (args[0].equals("use-after-close"))
            useAfterClose();
        else if (args[0].equals("truncate-jar"))
            truncateOpenJar();
        else if (args[0].equals("deflate"))
            deflateFromNowhere();
        else if (args[0].equals("weigh"))
            weigh(null);
    }
}
