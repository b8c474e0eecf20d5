import java.util.Arrays;
import javax.tools.ToolProvider;

/** Runs javac on each list of arguments, in one JVM. A ";" ends a list. Prints each list's exit status. */
public class CompileMany {
    public static void main(String[] words) {
        for (int start = 0, end = 0; end < words.length; end++) {
            if (words[end].equals(";")) {
                String[] arguments = Arrays.copyOfRange(words, start, end);
                System.out.println(ToolProvider.getSystemJavaCompiler().run(null, System.err, null, arguments));
                start = end + 1;
            }
        }
    }
}
