/** Its arguments are the library, then one route for each thread: the numbers of units, joined by commas. */
public class Main {
    static native void follow(String route);

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        for (int i = 1; i < args.length; i++) {
            String route = args[i];
            Scene.start("worker-" + (i - 1), () -> follow(route));
        }
        System.out.println("READY");
        Thread.sleep(Long.MAX_VALUE);
    }
}
