import java.io.BufferedReader;
import java.io.InputStreamReader;

public class Main {
    public static void main(String[] args) {
        BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in));
        Scene.start("consumer-1", jobs::readLine);
        Scene.start("consumer-2", jobs::readLine);
        Scene.ready();
    }
}
