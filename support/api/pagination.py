from rest_framework.pagination import CursorPagination


class OldestFirst(CursorPagination):
    ordering = "id"
    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 500


class NewestFirst(OldestFirst):
    ordering = "-id"
