import java.util.Collections;

public class Main {
    public static void main(String[] args) {
        String input = String.join("", Collections.nCopies(60, "a")) + "!";
        Scene.start("matcher", () -> input.matches("(.*a){25}"));
        Scene.ready();
    }
}
