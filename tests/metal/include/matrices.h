// Matrices, and their operators and functions (sections 2.3, 3.2 and 6.6).

namespace metal {

template <class T, int Columns, int Rows = Columns> struct matrix {
    static_assert(__is_same(T, float) || __is_same(T, half), "a matrix holds floats or halves");
    typedef vec<T, Rows> __column;
    __column __columns[Columns];

    matrix() = default;
    explicit matrix(T diagonal) : __columns{} {
        for (int i = 0; i < Columns && i < Rows; i++) __columns[i][i] = diagonal;
    }
    template <class... V,
              enable_if_t<sizeof...(V) == Columns && (__is_same(__unpacked<V>, __column) && ...),
                          int> = 0>
    constexpr matrix(V... columns) : __columns{__column(columns)...} {}
    template <class... S,
              enable_if_t<sizeof...(S) == Columns * Rows && ((__count(S) == 1) && ...), bool> = 0>
    matrix(S... scalars) {
        T values[] = {T(scalars)...};
        for (int i = 0; i < Columns * Rows; i++) __columns[i / Rows][i % Rows] = values[i];
    }
    template <class U, class = enable_if_t<!__is_same(T, U)>>
    explicit matrix(matrix<U, Columns, Rows> other) {
        for (int i = 0; i < Columns; i++) __columns[i] = __make<__column>(other[i]);
    }

    __SUBSCRIPTS(__column, __columns)

    matrix &operator+=(matrix other) { return *this = *this + other; }
    matrix &operator-=(matrix other) { return *this = *this - other; }
    matrix &operator*=(T factor) { return *this = *this * factor; }
    matrix &operator*=(matrix<T, Columns, Columns> other) { return *this = *this * other; }
};

#define __MATRIX_NAME(T, Columns, Rows) typedef matrix<T, Columns, Rows> T##Columns##x##Rows;
__FLOATS(__LENGTHS, __MATRIX_NAME, 2)
__FLOATS(__LENGTHS, __MATRIX_NAME, 3)
__FLOATS(__LENGTHS, __MATRIX_NAME, 4)

template <class T, int C, int R>
matrix<T, C, R> operator+(matrix<T, C, R> a, matrix<T, C, R> b) __EACH(C, decltype(a), a[i] + b[i])

template <class T, int C, int R>
matrix<T, C, R> operator-(matrix<T, C, R> a, matrix<T, C, R> b) __EACH(C, decltype(a), a[i] - b[i])

template <class T, int C, int R>
matrix<T, C, R> operator*(matrix<T, C, R> m, __given<T> s) __EACH(C, decltype(m), m[i] * s)

template <class T, int C, int R> matrix<T, C, R> operator*(__given<T> s, matrix<T, C, R> m) {
    return m * s;
}

template <class T, int C, int R> vec<T, R> operator*(matrix<T, C, R> m, vec<T, C> v) {
    vec<T, R> sum = m[0] * v[0];
    for (int i = 1; i < C; i++) sum += m[i] * v[i];
    return sum;
}

template <class T, int C, int R> matrix<T, R, C> transpose(matrix<T, C, R> m) {
    matrix<T, R, C> turned;
    for (int i = 0; i < C * R; i++) turned[i % R][i / R] = m[i / R][i % R];
    return turned;
}

template <class T, int C, int R> vec<T, C> operator*(vec<T, R> v, matrix<T, C, R> m) {
    return transpose(m) * v;
}

template <class T, int C, int R> vec<T, C> operator*=(vec<T, C> &v, matrix<T, C, R> m) {
    return v = v * m;
}

template <class T, int K, int C, int R>
matrix<T, C, R> operator*(matrix<T, K, R> a, matrix<T, C, K> b) {
    typedef matrix<T, C, R> Product;
    __EACH(C, Product, a * b[i])
}

template <class T, int N> T determinant(matrix<T, N, N> m) {
    if constexpr (N == 2) {
        return m[0][0] * m[1][1] - m[1][0] * m[0][1];
    } else {
        T sum = 0;
        for (int skipped = 0; skipped < N; skipped++) {
            matrix<T, N - 1, N - 1> minor;
            for (int c = 0; c < N - 1; c++)
                for (int r = 0; r < N - 1; r++) minor[c][r] = m[c + (c >= skipped)][r + 1];
            sum += T(skipped % 2 ? -1 : 1) * m[skipped][0] * determinant(minor);
        }
        return sum;
    }
}

} // namespace metal
