package spritewise.link;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;

/** The folder that {@code spritewise bundle} wrote, wherever it is now. Its jar says what lies beside it. */
final class Bundle {
    private final Properties settings = new Properties();
    private final File folder;

    private Bundle(InputStream stored) throws IOException {
        settings.load(stored);
        try {
            folder = new File(Bundle.class.getProtectionDomain().getCodeSource().getLocation().toURI()).getParentFile();
        } catch (URISyntaxException unknown) {
            throw new IOException(unknown);
        }
    }

    /** Null if these classes are in no bundle. */
    static Bundle find() throws IOException {
        try (InputStream stored = Bundle.class.getResourceAsStream("/spritewise/bundle.properties")) {
            return stored == null ? null : new Bundle(stored);
        }
    }

    /** The command that gives an interpreter with the wheel installed. */
    List<String> python() {
        return Arrays.asList("uv", "run", "--quiet", "--no-project", "--python", settings.getProperty("python"),
                "--with", beside("wheel"), "python");
    }

    /** Null if the bundle does not set it. */
    String option(String name) {
        return name.equals("model") && settings.containsKey(name) ? beside(name) : settings.getProperty(name);
    }

    private String beside(String key) {
        return new File(folder, settings.getProperty(key)).getPath();
    }
}
