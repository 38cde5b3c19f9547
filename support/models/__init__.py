# ruff: noqa: F401
from support.models.products import CATEGORY_TAKEN, Category, Logo, Product
from support.models.sign_in import ApiToken, SignInPolicy
from support.models.singleton import Singleton
from support.models.users import Role, SignedInRequest, User, left_team
