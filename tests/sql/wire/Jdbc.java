// Uses PostgreSQL's JDBC driver as a program would. Arguments: URL, user and password.

import java.io.StringReader;
import java.math.BigDecimal;
import java.sql.*;
import java.util.Arrays;
import java.util.Objects;
import org.postgresql.PGConnection;

public class Jdbc {
  interface Action {
    void run() throws SQLException;
  }

  static void check(Object found, Object expected) {
    if (!Objects.deepEquals(found, expected)) {
      throw new AssertionError(Arrays.deepToString(new Object[] {found, "is not", expected}));
    }
  }

  static String stateOf(Action action) {
    try {
      action.run();
      return "00000";
    } catch (SQLException error) {
      return error.getSQLState();
    }
  }

  static long number(Connection db, String query) throws SQLException {
    ResultSet rows = db.createStatement().executeQuery(query);
    rows.next();
    return rows.getLong(1);
  }

  // From its fifth use the driver names a statement, and asks for binary results.
  static void types(Connection db) throws SQLException {
    db.createStatement().execute("CREATE TABLE java_types (a int PRIMARY KEY, b bigint,"
        + " c double precision, d numeric, e boolean, f varchar(9), g bytea, h timestamp, i text)");
    PreparedStatement insert =
        db.prepareStatement("INSERT INTO java_types VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");
    PreparedStatement select = db.prepareStatement("SELECT * FROM java_types WHERE a = ?");
    for (int n = 0; n < 10; ++n) {
      Object[] row = {n, Long.MIN_VALUE, 0.1, new BigDecimal("-1234.50"), true, "\u7b4f'",
                      new byte[] {0, -1}, Timestamp.valueOf("2027-01-31 09:00:00.25"), null};
      for (int column = 0; column < row.length; ++column) insert.setObject(column + 1, row[column]);
      check(insert.executeUpdate(), 1);
      select.setInt(1, n);
      ResultSet rows = select.executeQuery();
      rows.next();
      for (int column = 0; column < row.length; ++column) {
        check(rows.getObject(column + 1), row[column]);
      }
    }
  }

  static void transactions(Connection db) throws Exception {
    db.createStatement().execute("CREATE TABLE java_rows (id serial PRIMARY KEY, n int UNIQUE)");
    db.setAutoCommit(false);
    check(db.getTransactionIsolation(), Connection.TRANSACTION_SERIALIZABLE);
    PreparedStatement insert =
        db.prepareStatement("INSERT INTO java_rows (n) VALUES (?)", Statement.RETURN_GENERATED_KEYS);
    for (int n = 0; n < 300; ++n) {
      insert.setInt(1, n);
      insert.addBatch();
    }
    check(Arrays.stream(insert.executeBatch()).sum(), 300);
    check(insert.getGeneratedKeys().next(), true);
    db.unwrap(PGConnection.class).getCopyAPI().copyIn("COPY java_rows (n) FROM STDIN",
                                                      new StringReader("300\n"));
    db.commit();

    Statement paged = db.createStatement();
    paged.setFetchSize(7);
    int count = 0;
    ResultSet rows = paged.executeQuery("SELECT n FROM java_rows ORDER BY n");
    while (rows.next()) check(rows.getInt("n"), count++);
    check(count, 301);

    check(paged.executeUpdate("DELETE FROM java_rows WHERE n > 0"), 300);
    check(stateOf(() -> paged.execute("INSERT INTO java_rows (n) VALUES (0)")), "23505");
    db.rollback();
    db.setAutoCommit(true);
    check(number(db, "SELECT count(*) FROM java_rows"), 301L);
  }

  static void changedTable(Connection db) throws SQLException {
    PreparedStatement select = db.prepareStatement("SELECT * FROM java_rows WHERE n = 1");
    for (int n = 0; n < 10; ++n) select.executeQuery();
    db.createStatement().execute("ALTER TABLE java_rows ADD COLUMN added int");
    check(select.executeQuery().getMetaData().getColumnCount(), 3);
  }

  static void timeout(Connection db) throws SQLException {
    Statement endless = db.createStatement();
    endless.setQueryTimeout(1);
    check(stateOf(() -> endless.execute("SELECT count(*) FROM java_rows a, java_rows b,"
                                        + " java_rows c, java_rows d, java_rows e")),
          "57014");
    check(db.isValid(60), true);
  }

  public static void main(String[] arguments) throws Exception {
    try (Connection db = DriverManager.getConnection(arguments[0], arguments[1], arguments[2])) {
      types(db);
      transactions(db);
      changedTable(db);
      timeout(db);
    }
    System.out.println("passed");
  }
}
