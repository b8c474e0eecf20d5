import java.lang.foreign.*;
import java.lang.invoke.*;

public class Main {
    static final Linker LINKER = Linker.nativeLinker();

    static void call(String function, FunctionDescriptor type, Object... arguments) throws Exception {
        try {
            LINKER.downcallHandle(SymbolLookup.loaderLookup().find(function).get(), type).invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new Exception(e);
        }
    }

    static synchronized void onEvent() {}

    static synchronized void close(MemorySegment listener) throws Exception {
        Scene.start("dispatcher", () -> call("dispatch", FunctionDescriptor.ofVoid(ValueLayout.ADDRESS), listener)); // @dispatch
        call("release", FunctionDescriptor.ofVoid()); // @release
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("native");
        MethodHandle onEvent = MethodHandles.lookup().findStatic(Main.class, "onEvent", MethodType.methodType(void.class));
        MemorySegment listener = LINKER.upcallStub(onEvent, FunctionDescriptor.ofVoid(), Arena.global());
        Scene.start("closer", () -> close(listener));
        Scene.ready();
    }
}
