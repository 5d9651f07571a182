import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.sqlite.Function;

/** Rows in and out through JNI, a function that SQLite calls back, and an error that it raises. */
public class Sqlite {
    public static void main(String[] arguments) throws SQLException {
        try (Connection database = DriverManager.getConnection("jdbc:sqlite:numbers.db")) {
            Function.create(database, "square", new Function() {
                @Override
                protected void xFunc() throws SQLException {
                    result(value_long(0) * value_long(0));
                }
            });
            var statement = database.createStatement();
            statement.execute("create table numbers (n integer primary key, name text)");
            database.setAutoCommit(false);
            var insert = database.prepareStatement("insert into numbers values (?, ?)");
            for (int n = 1; n <= 20_000; n++) {
                insert.setInt(1, n);
                insert.setString(2, "\u6570\ud83d\ude00");
                insert.execute();
            }
            database.commit();
            var row = statement.executeQuery("select sum(square(n)), sum(length(name)) from numbers");
            System.out.println(row.getLong(1) + " " + row.getLong(2));
            try {
                insert.execute();
            } catch (SQLException duplicate) {
                System.out.println(duplicate.getMessage());
            }
        }
    }
}
