import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Answers with the number of its deployment, and then the first n squares. */
@WebServlet("/squares")
public class Squares extends HttpServlet {
    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        int count = Integer.parseInt(request.getParameter("n"));
        response.setContentType("text/plain");
        response.getWriter().print(getServletContext().getInitParameter("deployment") + ": "
                + IntStream.rangeClosed(1, count).mapToObj(n -> n + "^2=" + n * n).collect(Collectors.joining(" ")));
    }
}
