/* Compiled straight after the user's C++ file: see glue_c.inc. A function that takes a span or a string_view, or returns
 * a string or a vector, is reached through one that has a slice in their place. */

#include <type_traits>
#include <utility>

namespace baretick {

static_assert(std::is_same<void (*)(), void(__attribute__((sysv_abi)) *)()>::value, "it has to follow the System V calling convention");

template <class T> struct slice {
    T *data_ptr;
    unsigned long length;
};
template <class C> using element = typename std::remove_pointer<decltype(std::declval<C &>().data())>::type;
template <class P> using bare = typename std::decay<P>::type;

template <class P, class = void> struct parameter {
    typedef P type;
    static P &&take(P &given) {
        return static_cast<P &&>(given);
    }
};
template <class P>
struct parameter<P, typename std::enable_if<std::is_trivially_copyable<bare<P>>::value &&
                                            std::is_constructible<bare<P>, element<bare<P>> *, unsigned long>::value>::type> {
    typedef slice<element<bare<P>>> type;
    static bare<P> take(type given) {
        return bare<P>(given.data_ptr, given.length);
    }
};

template <class R, class = void> struct result {
    typedef R type;
    template <class Call> static R of(Call call) {
        return call();
    }
};
/* What it returned lives until the next call, which so pays for freeing it. */
template <class R> struct result<R, typename std::enable_if<std::is_class<R>::value, decltype((void)sizeof(element<R>))>::type> {
    typedef slice<element<bare<R>>> type;
    static bare<R> kept;
    template <class Call> static type of(Call call) {
        kept = call();
        return {kept.data(), kept.size()};
    }
};
template <class R> bare<R> result<R, typename std::enable_if<std::is_class<R>::value, decltype((void)sizeof(element<R>))>::type>::kept;

template <class R, class... P> struct form {
    typedef typename result<R>::type (*pointer)(typename parameter<P>::type...);
    typedef std::is_same<pointer, R (*)(P...)> is_plain;
    template <R (*f)(P...)> static typename result<R>::type adapted(typename parameter<P>::type... given) {
        return result<R>::of([&]() -> R { return f(parameter<P>::take(given)...); });
    }
    template <R (*f)(P...)> static constexpr R (*address(std::true_type))(P...) {
        return f;
    }
    template <R (*f)(P...)> static constexpr pointer address(std::false_type) {
        return adapted<f>;
    }
};
template <class R, class... P> form<R, P...> form_of(R (*)(P...));

__attribute__((section(".glue"), aligned(16), unused)) static void empty() {
}

}

#define BARETICK_EXISTS(n, f)                                                                                          \
    template <class... P> void baretick_exists_##n(P... given) {                                                       \
        ::f(given...);                                                                                                 \
    }

#define BARETICK_ENTRY(n, f)                                                                                           \
    typedef decltype(baretick::form_of(::f)) baretick_form_##n;                                                        \
    struct baretick_entry_##n {                                                                                        \
        baretick_form_##n::pointer baretick_type_##n;                                                                  \
        void (*empty)();                                                                                               \
    };                                                                                                                 \
    __attribute__((used)) baretick_entry_##n baretick_function_##n = {                                                 \
        baretick_form_##n::address< ::f>(baretick_form_##n::is_plain()), baretick::empty};
