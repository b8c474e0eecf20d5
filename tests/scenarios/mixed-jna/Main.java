import com.sun.jna.Callback;
import com.sun.jna.Library;
import com.sun.jna.Native;

public class Main {
    public interface Listener extends Callback {
        void invoke();
    }

    public interface Engine extends Library {
        void dispatch(Listener listener);

        void release();
    }

    static final Engine ENGINE = Native.load("native", Engine.class);

    static synchronized void onEvent() {}

    static synchronized void close() {
        Scene.start("dispatcher", () -> ENGINE.dispatch(Main::onEvent)); // @dispatch
        ENGINE.release(); // @release
    }

    public static void main(String[] args) {
        Scene.start("closer", Main::close);
        Scene.ready();
    }
}
