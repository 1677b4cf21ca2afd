import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Books, and who has borrowed them. */
public class Library {
    private static final int MAX_LOANS = 5;

    private final Map<String, String> borrowers = new HashMap<>();
    private final List<String> titles = new ArrayList<>();

    public void addBook(String title) {
        if (titles.contains(title)) {
            throw new IllegalArgumentException("Already listed: " + title);
        }
        titles.add(title);
    }

    public void lendBook(String title, String borrower) {
        if (!titles.contains(title)) {
            throw new IllegalArgumentException("Not listed: " + title);
        }
        if (countLoans(borrower) >= MAX_LOANS) {
            throw new IllegalStateException(borrower + " has too many books (" + MAX_LOANS + ')');
        }
        borrowers.put(title, borrower);
    }

    public void returnBook(String title) {
        borrowers.remove(title); // it may never have been lent
    }

    public int countLoans(String borrower) {
        int count = 0;
        for (String other : borrowers.values()) {
            if (other.equals(borrower)) {
                count++;
            }
        }
        return count;
    }

    @Override
    public String toString() {
        return """
            Library of %d "books"
            """.formatted(titles.size());
    }
}
